"""All that knows a vendor's flags, hooks or file formats. One folder for each agent."""
