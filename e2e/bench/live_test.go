package bench

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// lampTerminal is the same program on both desktops. Each key turns one character's cell from red to blue, or back.
const lampTerminal = `exec xterm -title Lamp -geometry 80x24+100+100 -fa Monospace -fs 11 -e bash -c '
printf "\e[?25l"; i=0
while printf "\e[H\e[48;2;%d;0;%dm \e[m" $((i ? 0 : 255)) $((i ? 255 : 0)) && read -rsn1; do i=$((!i)); done'`

// vncDesktop runs the peer with no container in its way. Its only door is the listening socket on its standard input.
// x11vnc polls and sends without its usual pauses, and skips its searches for scrolling and moving windows.
const vncDesktop = `
exec 3<&0 4>&1 </dev/null >/dev/null
ip link set lo up
mount -t tmpfs none /tmp
mkdir /tmp/.X11-unix
# xterm gives its terminal to the group tty if there is one, and this namespace has no such id.
mount --bind /dev/null /etc/group
export DISPLAY=:0 HOME=/tmp
Xvfb :0 -screen 0 1280x800x24 -nolisten tcp -noreset -extension GLX &
until xprop -root >/dev/null; do sleep 0.05; done
openbox &
until xprop -root _NET_SUPPORTING_WM_CHECK | grep -q 0x; do sleep 0.05; done
sh -c "$1" &
x11vnc -localhost -rfbport 5900 -nopw -forever -shared -quiet -wait 5 -defer 1 -nonap -sb 0 -nowf -noscr -noxrecord &
until (: </dev/tcp/127.0.0.1/5900); do sleep 0.05; done
readlink /proc/self/ns/pid >&4
exec websockify --inetd --web /usr/share/novnc 127.0.0.1:5900 <&3`

// stopwatch times a key from the page's keydown until the lamp has changed on the canvas that the page shows.
const stopwatch = `(() => {
  const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d")
  const colours = pen.getImageData(0, 0, canvas.width, canvas.height).data
  // noVNC may get its pixels as JPEG, so only their highest bits count.
  const found = new Uint32Array(colours.buffer).findIndex(pixel => (pixel & 0xe0e0e0) === 0xe0)
  if (found < 0) return false
  const lamp = {x: found % canvas.width + 3, y: Math.floor(found / canvas.width) + 5}, box = canvas.getBoundingClientRect()
  window.inside = {x: box.x + (lamp.x + 50) * box.width / canvas.width, y: box.y + (lamp.y + 50) * box.height / canvas.height}
  let pressed, done, red = 1
  addEventListener("keydown", () => { pressed = performance.now(); window.took = new Promise(resolve => { done = resolve }) }, true)
  for (const method of ["drawImage", "putImageData"])
    pen[method] = (...args) => {
      CanvasRenderingContext2D.prototype[method].apply(pen, args)
      const now = pen.getImageData(lamp.x, lamp.y, 1, 1).data[0] >> 7
      if (now !== red) { red = now; done(performance.now() - pressed) }
    }
  return true
})()`

// remoteDesktop is a page that shows lampTerminal, and the processes that serve it.
type remoteDesktop struct {
	*tab.Tab
	// namespace is the desktop's PID namespace. The daemon is outside it.
	namespace string
	daemon    int
}

func startVNC(b *testing.B) remoteDesktop {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		b.Fatal(err)
	}
	defer listener.Close()
	door, err := listener.File()
	if err != nil {
		b.Fatal(err)
	}
	defer door.Close()
	// As root, xterm would try to set its groups, which a user namespace forbids.
	cmd := exec.Command("unshare", "--map-user=1", "--map-group=1", "--keep-caps", "--net", "--ipc", "--pid", "--kill-child", "--mount-proc",
		"bash", "-ec", vncDesktop, "peer", lampTerminal)
	cmd.Env, cmd.Stdin = []string{"PATH=/usr/bin:/usr/sbin:/bin:/sbin"}, door
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	overdue := time.AfterFunc(harness.Patience, func() { _ = cmd.Process.Kill() })
	defer overdue.Stop()
	namespace, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		b.Fatalf("x11vnc did not start: %v", err)
	}
	d := remoteDesktop{Tab: tab.New(b), namespace: strings.TrimSpace(namespace)}
	d.Go(fmt.Sprintf("http://%s/vnc_lite.html", listener.Addr()))
	return d
}

func (d remoteDesktop) arm() {
	d.Until(stopwatch)
	var at struct{ X, Y float64 }
	d.Eval("inside", &at)
	for _, step := range []string{"mousePressed", "mouseReleased"} {
		d.Call("Input.dispatchMouseEvent", tab.Params{"type": step, "x": at.X, "y": at.Y, "button": "left", "clickCount": 1})
	}
}

// press types at a person's uneven pace, so that no key falls in step with a poll.
func (d remoteDesktop) press(into *times) {
	key := func(step string) {
		d.Call("Input.dispatchKeyEvent", tab.Params{"type": step, "key": "a", "code": "KeyA", "text": "a"})
	}
	time.Sleep(60*time.Millisecond + rand.N(60*time.Millisecond))
	key("keyDown")
	time.Sleep(50 * time.Millisecond)
	key("keyUp")
	var ms float64
	d.Eval("took", &ms)
	*into = append(*into, time.Duration(ms*float64(time.Millisecond)))
}

// cpu is the time that the desktop's processes have run so far.
func (d remoteDesktop) cpu() (total time.Duration) {
	threads, _ := filepath.Glob("/proc/[0-9]*/task/*")
	for _, thread := range threads {
		namespace, _ := os.Readlink(thread + "/ns/pid")
		if namespace == d.namespace || strings.HasPrefix(thread, fmt.Sprintf("/proc/%d/", d.daemon)) {
			stat, _ := os.ReadFile(thread + "/schedstat")
			first, _, _ := strings.Cut(string(stat), " ")
			nanoseconds, _ := strconv.ParseInt(first, 10, 64)
			total += time.Duration(nanoseconds)
		}
	}
	return total
}

func BenchmarkLiveView(b *testing.B) {
	m := harness.Shared(b)
	m.Launch(b, m.Agent(b), "Lamp", lampTerminal)
	var daemon struct{ PID int }
	m.JSON(b, &daemon, "daemon", "status")
	ours := remoteDesktop{Tab: tab.Open(b, m, ""), namespace: m.Sh(b, "readlink /proc/self/ns/pid"), daemon: daemon.PID}
	ours.Click("Take control")
	ours.Sees("You have control")
	theirs := startVNC(b)
	ours.arm()
	theirs.arm()

	r := row{name: "Live view, key to pixel", peer: "x11vnc and noVNC, tuned"}
	for range 40 {
		ours.press(&r.ours)
		theirs.press(&r.theirs)
	}
	const idle = 10 * time.Second
	ourStart, theirStart := ours.cpu(), theirs.cpu()
	time.Sleep(idle)
	ourIdle, theirIdle := ours.cpu()-ourStart, theirs.cpu()-theirStart
	if ourIdle <= 0 || theirIdle <= 0 {
		b.Fatalf("the processes' CPU time cannot be read: %v and %v", ourIdle, theirIdle)
	}
	r.note = fmt.Sprintf("every key shown; idle with a viewer, %.2f%% of a core against %.2f%%", 100*ourIdle.Seconds()/idle.Seconds(), 100*theirIdle.Seconds()/idle.Seconds())
	report(r)
}
