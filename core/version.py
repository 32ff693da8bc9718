"""Apart from everything else, so that `traitscope --version` loads nothing."""

VERSION = "0.2.0"
