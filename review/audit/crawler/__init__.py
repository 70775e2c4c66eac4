"""Looks at an interpreter's libraries from inside the sandbox, for review/audit/crawl.cpp."""
