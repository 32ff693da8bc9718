"""Tables that hold many events in a row, laid out again with one row for each."""
