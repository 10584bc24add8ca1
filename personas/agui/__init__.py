"""AG-UI: a persona as the agent of CopilotKit, assistant-ui or any other client of the protocol."""
