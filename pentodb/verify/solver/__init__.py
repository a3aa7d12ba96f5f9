"""The second opinion: rules and a search that share nothing with the solver's."""
