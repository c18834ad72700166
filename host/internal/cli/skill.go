package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/skill"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (a *app) printSkill(s apitype.SkillFiles, err error) error {
	if err != nil {
		return err
	}
	path := filepath.Join(s.Dir, "SKILL.md")
	return a.print(map[string]string{"name": s.Name, "dir": s.Dir, "path": path}, func(w io.Writer) { line(w, "Wrote %s", path) })
}

func (a *app) skillCommand() *cobra.Command {
	install := &cobra.Command{Use: "install --agent AGENT", Short: "Install the skill that tells an agent how to work a computer", Args: cobra.NoArgs}
	agent := install.Flags().String("agent", "", "the `agent`: "+strings.Join(skill.Agents(), ", "))
	project := install.Flags().String("dir", ".", "the project's `folder`")
	scope := install.Flags().String("scope", "project", "`user` installs it for all projects")
	_ = install.MarkFlagRequired("agent")
	install.MarkFlagsMutuallyExclusive("dir", "scope")
	install.RunE = a.local(func(context.Context, []string) error {
		if *scope == "user" {
			*project = ""
		} else if *scope != "project" || *project == "" {
			return usageError{errors.New("give --dir FOLDER or --scope user")}
		}
		folder, err := skill.Folder(*agent, *project)
		if err != nil {
			return badFlags(err)
		}
		return a.printSkill(skill.Write(skill.Operator(), folder))
	})
	return group("skill", "The operator skill", install)
}

func (a *app) teachExport() *cobra.Command {
	var dir string
	command := a.workflowCommand("export ID", "Write a reviewed workflow as an Agent Skill", func(ctx context.Context, w *client.Workflow) error {
		files, err := w.Export(ctx)
		if err == nil && dir != "" {
			files, err = skill.Write(files, dir)
		}
		return a.printSkill(files, err)
	})
	command.Flags().StringVar(&dir, "dir", "", "the `folder` of skills to put its folder in, such as .claude/skills; without it, the catalog's")
	return command
}

func (a *app) teachImport() *cobra.Command {
	return &cobra.Command{Use: "import PATH", Short: "Add an exported skill to this computer, unreviewed", Args: cobra.ExactArgs(1),
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
			text, err := readInput(planPath(args[0]), limits.WorkflowBytes)
			if err != nil {
				return err
			}
			plan, err := skill.ReadPlan(text)
			if err == nil {
				text, err = json.Marshal(plan)
			}
			if err != nil {
				return err
			}
			return a.printWorkflow(m.ImportWorkflow(ctx, string(text)))
		})}
}

// planPath takes a skill's folder, its SKILL.md, its plan, or a folder with one skill in it.
func planPath(path string) string {
	if filepath.Base(path) == "SKILL.md" {
		path = filepath.Dir(path)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return path
	}
	if inner, _ := fs.Glob(os.DirFS(path), "*/"+skill.PlanFile); len(inner) == 1 {
		return filepath.Join(path, inner[0])
	}
	return filepath.Join(path, skill.PlanFile)
}
