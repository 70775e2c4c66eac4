"""Looks at an interpreter's libraries from inside the sandbox. Started by crawl.cpp."""
