"""Which commands wait for approval. A hook imports this while Talkak is down, so it uses no pydantic."""
