"""Qwen Code. It began as a fork of Gemini CLI, and still has its message parts and tools."""
