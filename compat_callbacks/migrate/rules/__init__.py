"""The rules, by topic. Each registers itself with `registry.rule`, and every module here is loaded."""
