"""Methods scored against what people really chose, beside the references."""
