"""Workers: one loop, and a back end for each kind of agent."""
