"""Do agents' ratings vary as their users' real ones do?"""
