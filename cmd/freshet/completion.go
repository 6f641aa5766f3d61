package main

import "github.com/spf13/cobra"

// flagChoices has the values of the flags that take one of a few words.
var flagChoices = map[string][]string{
	"clock":      {"manual", "real"},
	"format":     {"text", "mermaid"},
	"log-format": {"text", "json"},
	"log-level":  {"debug", "info", "warn", "error"},
	"mode":       {"plain", "cuts", "restore", allModes},
}

// offerChoices has the shell complete those flags with their words, and not with files.
func offerChoices(commands []*cobra.Command) {
	for _, cmd := range commands {
		for name, choices := range flagChoices {
			// It fails for a command without the flag, which needs nothing.
			_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}
