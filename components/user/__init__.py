"""The pieces of the pages about one user: Users, Profile, Decisions and Compare."""
