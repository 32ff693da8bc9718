"""Where a method fails: its scores by kind of user and of item, from any stored evaluation."""
