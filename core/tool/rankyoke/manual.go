package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rankyoke/core/tool/manpage"
	"rankyoke/core/tool/mpiexec"
	"rankyoke/core/tool/wrapper"
)

// manualCommand writes the man pages during the build. It is not part of the public interface.
// Those with MPI's names go in a folder of their own, so that they never shadow the pages of a site's MPI.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "write-manual FOLDER MPI_FOLDER",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, folders []string) error {
			if err := writePages(folders[0], commandPages(cmd.Root())); err != nil {
				return err
			}
			return writePages(folders[1], mpiPages())
		},
	}
}

func commandPages(root *cobra.Command) []manpage.Page {
	overview := manpage.Page{
		Name:    root.Name(),
		Summary: "give each rank the right GPU, and run MPI programs",
		// The tree will be installed elsewhere, and may then be moved.
		Help: strings.ReplaceAll(helpOf(root), prefix()+"/", "PREFIX/"),
	}
	var pages []manpage.Page
	for _, cmd := range root.Commands() {
		if cmd.Hidden || cmd.Name() == "help" {
			continue
		}
		page := manpage.Page{
			Name:    root.Name() + "-" + cmd.Name(),
			Summary: strings.ToLower(cmd.Short[:1]) + cmd.Short[1:],
			Help:    helpOf(cmd),
			SeeAlso: []string{root.Name()},
		}
		pages = append(pages, page)
		overview.SeeAlso = append(overview.SeeAlso, page.Name)
	}
	return append(pages, overview)
}

// helpOf gives what --help prints.
func helpOf(cmd *cobra.Command) string {
	var help strings.Builder
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	cmd.SetOut(&help)
	cmd.HelpFunc()(cmd, nil)
	cmd.SetOut(nil)
	return help.String()
}

func mpiPages() (pages []manpage.Page) {
	for _, name := range []string{"mpiexec", "mpirun"} {
		pages = append(pages, manpage.Page{
			Name:    name,
			Summary: "start ranks on this machine, with the flags of other MPIs",
			Help:    mpiexec.Usage(),
			SeeAlso: []string{"rankyoke-run", "rankyoke-settings", "mpicc"},
		})
	}
	for _, name := range slices.Sorted(maps.Keys(wrapper.Names)) {
		pages = append(pages, manpage.Page{
			Name:    name,
			Summary: "compile and link a " + wrapper.Names[name].Language + " program with Rankyoke's MPI",
			Help:    wrapper.Usage(wrapper.Names[name]),
			SeeAlso: []string{"mpiexec", "rankyoke"},
		})
	}
	return pages
}

func writePages(folder string, pages []manpage.Page) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, page := range pages {
		err := os.WriteFile(filepath.Join(folder, page.Name+".1"), []byte(page.Roff(version)), 0o644)
		if err != nil {
			return err
		}
	}
	return nil
}
