"""What leaves a workspace: profile files, run files, HTML reports and tables."""
