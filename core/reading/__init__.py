"""What a trait's words mean, in a catalogue's terms."""
