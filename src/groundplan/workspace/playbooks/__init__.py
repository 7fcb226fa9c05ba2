"""Playbooks in their folder and in the store: saved from runs, and kept in versions."""
