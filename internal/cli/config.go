package cli

import (
	"fmt"
	"time"

	"github.com/schemagate/schemagate/internal/config"
)

type configCheckCommand struct {
	File string `arg:"" help:"The config file."`
}

func (c *configCheckCommand) Run(program *Program) error {
	file, err := config.Load(c.File)
	if err != nil {
		fmt.Fprintln(program.Stderr, err)
		return exitFindings
	}
	return file.WritePlan(program.Stdout, time.Now())
}
