"""Named methods: their files, their drafts and previews, and building their profiles."""
