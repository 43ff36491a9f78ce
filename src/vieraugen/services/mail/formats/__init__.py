"""Reads .eml and .msg files, and makes their HTML safe to show."""
