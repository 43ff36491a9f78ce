"""The council in the office: a page, commands, a chat tool, and second opinions."""
