package main

import (
	"os"
	"runtime/pprof"

	"github.com/spf13/cobra"
)

// addProfiling gives a command the hidden flag --cpuprofile, whose file is for go tool pprof.
func addProfiling(cmd *cobra.Command) {
	const name = "cpuprofile"
	path := cmd.Flags().String(name, "", "write a CPU profile to this file")
	run := cmd.RunE
	cmd.Flags().Lookup(name).Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *path == "" {
			return run(cmd, args)
		}
		file, err := os.Create(*path)
		if err != nil {
			return err
		}
		err = pprof.StartCPUProfile(file)
		if err == nil {
			err = run(cmd, args)
			pprof.StopCPUProfile()
		}
		if closing := file.Close(); err == nil {
			return closing
		}
		return err
	}
}
