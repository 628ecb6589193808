package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rankyoke/core/base/abi"
	"rankyoke/core/gpu/acc"
	"rankyoke/core/gpu/cuda"
	"rankyoke/core/place/machine"
)

// probeCommand answers what the library cannot ask in its own process. It is not part of the public interface.
func probeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "probe", Hidden: true}
	cmd.AddCommand(&cobra.Command{
		Use: "cuda",
		RunE: func(*cobra.Command, []string) error {
			devices, err := cuda.Devices()
			fmt.Println(strings.Join(devices, "\n"))
			return err
		},
	}, &cobra.Command{
		Use: "devices",
		RunE: func(cmd *cobra.Command, _ []string) error {
			var answers abi.Answers
			devices := acc.New(&answers, func() (machine.Probe, error) { return newProbe(flagged(cmd)) })
			// Any query publishes the answers.
			if _, err := devices.GetDeviceType(); err != nil {
				return err
			}
			return binary.Write(os.Stdout, binary.NativeEndian, answers.Devices.Load())
		},
	})
	return cmd
}
