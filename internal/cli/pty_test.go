//go:build unix

package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// console is the binary on a pseudo-terminal.
type console struct {
	*testing.T
	cmd           *exec.Cmd
	master        *os.File
	modes         *term.State
	columns, rows int
	received      string
}

// process inherits no variable, so that it can find no other cluster. One that hangs is killed, which ends any wait for it.
func process(t *testing.T, kubeconfig, command string, variables ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "sluice", strings.Fields(command)...)
	cmd.Env = append([]string{"HOME=" + t.TempDir(), "KUBECONFIG=" + kubeconfig, "TERM=xterm", "GORACE=atexit_sleep_ms=0"}, variables...)
	return cmd
}

func onTerminal(t *testing.T, cmd *exec.Cmd, columns, rows int) *console {
	t.Helper()
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer slave.Close()
	c := &console{T: t, cmd: cmd, master: master, columns: columns, rows: rows}
	c.must(pty.Setsize(master, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}))
	c.modes = c.presentModes()
	if cmd.Stdout == nil {
		cmd.Stdout = slave
	}
	// It is the controlling terminal, so that Ctrl-C is a signal.
	cmd.Stdin, cmd.Stderr, cmd.SysProcAttr = slave, slave, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	c.must(cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Wait(), master.Close() })
	return c
}

func (c *console) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatalf("%v: %v, after %q", c.cmd.Args, err, c.received)
	}
}

func (c *console) presentModes() *term.State {
	modes, err := term.GetState(int(c.master.Fd()))
	c.must(err)
	return modes
}

func (c *console) press(keys string) {
	_, err := c.master.WriteString(keys)
	c.must(err)
}

// read fails once the process has ended.
func (c *console) read() error {
	chunk := make([]byte, 1<<16)
	n, err := c.master.Read(chunk)
	c.received += string(chunk[:n])
	return err
}

func (c *console) await(words string) {
	c.Helper()
	for !strings.Contains(c.received, words) {
		if err := c.read(); err != nil {
			c.must(errors.Join(err, errors.New("it has not said "+words)))
		}
	}
}

// end returns the exit code, which is -1 after a signal.
func (c *console) end() int {
	for err := error(nil); err == nil; {
		err = c.read()
	}
	_ = c.cmd.Wait() // The code tells.
	return c.cmd.ProcessState.ExitCode()
}

// picture is what a terminal makes of the output.
type picture struct {
	// lines has also those that have scrolled out of the window.
	lines []string
	// coloured holds each piece of text with the escape that it was written under.
	coloured map[string]string
	// pen is the colour that is still in force.
	pen string
}

var token = regexp.MustCompile(`(?s)\x1b\[H\x1b\[2J|\x1b\[\d+m|.`)

// picture fails at any control that the commands have no business to send.
func (c *console) picture() picture {
	c.Helper()
	p, column := picture{lines: []string{""}, coloured: map[string]string{}}, 0
	for _, next := range token.FindAllString(c.received, -1) {
		r := []rune(next)[0]
		switch {
		case next == "\x1b[H\x1b[2J":
			p.lines, column = append(slices.Clip(p.lines[:max(0, len(p.lines)-c.rows)]), ""), 0
		case next == "\x1b[0m":
			p.pen = ""
		case len(next) > 1 && r == '\x1b':
			p.pen = next
		case r == '\r':
		case r == '\n':
			p.lines, column = append(p.lines, ""), 0
		case unicode.IsControl(r):
			c.Fatalf("%v: the terminal got %q in %q", c.cmd.Args, r, c.received)
		default:
			cells := 1
			if unicode.Is(unicode.Han, r) {
				cells = 2
			}
			if column += cells; column > c.columns {
				p.lines, column = append(p.lines, ""), cells
			}
			if p.lines[len(p.lines)-1] += next; p.pen != "" {
				p.coloured[p.pen] += next
			}
		}
	}
	return p
}

func (p picture) String() string { return strings.Join(p.lines, "\n") }
