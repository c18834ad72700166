package shell

import "io"

// Program is an application that Launch started. Nothing here ever stops it.
type Program struct {
	process *process
	drains  []*drain
}

// Launch starts a program in the workspace, without a shell and in a session of its own, with env added to its
// environment. Its output is copied for as long as it, or any child of it, goes on writing; then ended is called.
func Launch(workspace string, env, argv []string, stdout, stderr io.Writer, ended func()) (*Program, error) {
	cmd, err := command(workspace, "", env, argv...)
	if err != nil {
		return nil, err
	}
	p, drains, err := startPiped(cmd, stdout, stderr)
	if err != nil {
		return nil, err
	}
	go func() {
		for _, d := range drains {
			<-d.ended
		}
		ended()
	}()
	return &Program{p, drains}, nil
}

// PID is the program's process id, and so the id of its session.
func (p *Program) PID() int { return p.process.pid }

// Exited is closed when the program has ended.
func (p *Program) Exited() <-chan struct{} { return p.process.done }

// Status waits for the program's end and its last output, and returns its exit code and any signal that killed it.
// It may be called once.
func (p *Program) Status() (code int, signal string) {
	<-p.process.done
	catchUp(p.drains...)
	return p.process.code, p.process.signal
}
