"""The audit's checks. Each looks at one trait for one kind of fault."""
