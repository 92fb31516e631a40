"""The MCP server.

The SDK takes most of a second and some 60 MB to load, and every agent starts a server of its own. So what an agent
starts is `relay`, which is tiny. The relays share one `host` that runs the SDK, and that leaves when it is not used.
"""
