"""Labs: their descriptions, what students hand in, and grading. See docs/teaching.md."""
