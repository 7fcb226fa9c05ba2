"""Folders and files of documents: read, cut into passages, indexed, and kept up to date."""
