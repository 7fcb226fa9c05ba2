"""Runs the steps of an approved plan."""
