"""The MCP server.

The SDK takes most of a second and some 60 MB to load, and every agent starts a server of its own. So what an agent
starts is `relay`, which is small. The relays share one `host` that runs the SDK. It is the program `mcp` of
supervisord: `summon` has it started when a relay needs it, and it exits when it is not used.
"""
