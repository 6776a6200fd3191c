"""One module or package an agent, each with one subclass of `agents.adapter.Agent`."""
