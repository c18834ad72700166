package browser_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func TestClicksAreRealAndReportWhatChanged(t *testing.T) {
	p := open(t, `<button onclick="out.textContent = 'trusted ' + event.isTrusted; gone.remove()">Go</button><p id=out>idle</p><p id=gone>Bye</p>
		<header style="position:fixed;bottom:0;width:100%;height:300px;background:gray">Bar</header>
		<p style="margin:3000px 0 900px"><label><input type=checkbox style="display:none">Agree</label></p>`)
	p.has(changes(p.do(act{Action: "click", Ref: p.ref(`button "Go"`)})), `~ text "trusted true"`, `- text "Bye"`)
	p.has(changes(p.do(act{Action: "click", Ref: p.ref(`checkbox "Agree"`)})), `~ checkbox "Agree" checked`)
}

func TestTargetsThatCannotBeUsed(t *testing.T) {
	p := open(t, `<button id=off disabled>Off</button><button id=under onclick="document.title = 'hit'">Under</button>
		<div id=banner style="position:fixed;inset:0 0 auto;height:60px"><p>We use cookies</p></div>
		<p style="margin-top:99px"><button class=twin>One</button><button class=twin>Two</button><button id=unseen hidden></button><button id=old>Old</button>`)
	p.refused(fault.TargetDisabled, act{Action: "click", Selector: "#off"})
	p.refused(fault.TargetCovered, act{Action: "click", Selector: "#under"}, "div#banner", "We use cookies")
	p.refused(fault.Ambiguous, act{Action: "click", Selector: ".twin"}, "2 elements", `"One"`, `"Two"`, p.ref(`button "Two"`))
	p.refused(fault.NotFound, act{Action: "click", Selector: "#unseen"}, "hidden")
	p.refused(fault.NotFound, act{Action: "click", Selector: "#absent"}, "#absent")
	p.refused(fault.InvalidArgument, act{Action: "click", Selector: "a[["}, "not a CSS selector")
	old := p.ref(`button "Old"`)
	p.eval(`old.remove()`)
	p.refused(fault.StaleRef, act{Action: "click", Ref: old}, old)
	p.equal(p.eval("document.title"), "")
}

func TestAPressThatWouldMissIsSwallowed(t *testing.T) {
	p := open(t, `<button id=b onmouseenter="trap.hidden = false">Go</button>
		<div id=trap hidden style="position:fixed;inset:0" onmousedown="document.title = 'wrong'" onclick="document.title = 'wrong'">Trap</div>`)
	p.eval(`b.style.margin = "333px 0 0 777px"`) // Away from wherever the pointer was left.
	p.refused(fault.TargetCovered, act{Action: "click", Selector: "#b"}, "trap")
	p.equal(p.eval("document.title"), "")
}

func TestWaitsBrieflyForATarget(t *testing.T) {
	p := open(t, `<button id=b disabled onclick="this.textContent = 'Done'">Go</button>`)
	p.eval(`const timer = setInterval(() => { b.disabled = false; clearInterval(timer) }, 150)`)
	p.has(changes(p.do(act{Action: "click", Selector: "#b"})), "Done")
}

func TestFrames(t *testing.T) {
	p := open(t, `<div style="height:2000px"></div><iframe style="border:9px solid;padding:7px;height:300px" src="OTHER/middle"></iframe>
		<script>onmessage = (e) => document.body.append(e.data)</script>`,
		"/middle", `<div style="height:900px"></div><iframe srcdoc="<input aria-label=Deep><p style='margin-top:700px'>
			<button onclick='top.postMessage(document.querySelector(&quot;input&quot;).value, &quot;*&quot;)'>Send</button>"></iframe>`)
	p.do(act{Action: "fill", Ref: p.ref(`textbox "Deep"`), Text: "from below"})
	p.do(act{Action: "click", Ref: p.ref(`button "Send"`)})
	p.do(act{Action: "wait", Selector: "input"})
	p.eventually("the message", func() bool { return strings.Contains(p.outline(), `text "from below"`) })
	p.equal(p.do(act{Action: "evaluate", Selector: "input", Script: "e => e.value"}).Value, "from below")
	p.eval(`document.body.insertAdjacentHTML("beforeend", "<div id=veil style='position:fixed;inset:0'></div>")`)
	p.refused(fault.TargetCovered, act{Action: "click", Selector: "button"}, "div#veil")
}

func TestFill(t *testing.T) {
	p := open(t, `<input id=text value=old><textarea id=area>old</textarea><div id=rich contenteditable>old <b>text</b></div>
		<input id=date type=date value=2020-01-01><input id=number type=number><input id=range type=range><input id=mail type=email value=a@b.c>
		<input id=short maxlength=3 value=abc><input id=fixed readonly><input id=box type=checkbox>
		<input id=digits oninput="value = value.replace(/\D/g, '')"><input id=phone oninput="value = value.replace(/^(\d{3})(\d+)$/, '($1) $2')">
		<input id=late oninput="setTimeout(() => value = 'reset', 50)"><input id=secret type=password oninput="value = value.slice(1)">`)
	for id, text := range map[string]string{
		"text": "测试 \"Привет\" 👍", "area": "one\n\ttwo", "date": "2031-02-03", "number": "-1.5", "range": "70", "mail": "x@y.z", "short": "",
	} {
		p.do(act{Action: "fill", Selector: "#" + id, Text: text})
		p.equal(p.eval(id+".value"), text)
	}
	p.do(act{Action: "fill", Selector: "#rich", Text: "new\nlines"})
	p.equal(p.eval("rich.innerText"), "new\nlines")
	p.equal(p.do(act{Action: "fill", Selector: "#phone", Text: "5551234"}).Value, "(555) 1234")

	p.refused(fault.InvalidArgument, act{Action: "fill", Selector: "#date", Text: "3/2/2031"}, "2030-12-31")
	p.equal(p.eval("date.value"), "2031-02-03")
	p.refused(fault.InvalidArgument, act{Action: "fill", Selector: "#number", Text: "many"}, "number")
	p.refused(fault.InvalidArgument, act{Action: "fill", Selector: "#short", Text: "abcd"}, "at most 3")
	p.refused(fault.InvalidArgument, act{Action: "fill", Selector: "#text", Text: "a\nb"}, "one line")
	p.refused(fault.InvalidArgument, act{Action: "fill", Selector: "#box", Text: "yes"}, "takes no text")
	p.refused(fault.TargetDisabled, act{Action: "fill", Selector: "#fixed", Text: "x"}, "read-only")
	p.refused(fault.NotVerified, act{Action: "fill", Selector: "#digits", Text: "1.5"}, `"15"`)
	p.refused(fault.NotVerified, act{Action: "fill", Selector: "#digits", Text: "-15"}, `"15"`)
	p.refused(fault.NotVerified, act{Action: "fill", Selector: "#late", Text: "mine"}, `"reset"`)
	p.refused(fault.NotVerified, act{Action: "fill", Selector: "#secret", Text: "hunter2"}, `"••••"`)
	p.eval(`secret.type = "text"`)
	if strings.Contains(p.outline(), "unter2") {
		t.Error("a revealed password is in the outline")
	}
}

func TestTextGoesToItsFieldOrNowhere(t *testing.T) {
	p := open(t, `<input id=field onfocus="queueMicrotask(() => thief.focus())"><input id=thief>`)
	p.refused(fault.NotVerified, act{Action: "fill", Selector: "#field", Text: "private"})
	p.equal(p.eval("thief.value"), "")
}

func TestAWrittenFrame(t *testing.T) {
	p := open(t, `<iframe id=f role=presentation></iframe><script>
		f.contentDocument.write("<button onclick='textContent = 7'>Go</button>"); f.contentDocument.close()</script>`)
	p.has(changes(p.do(act{Action: "click", Ref: p.ref(`button "Go"`)})), `~ button "7"`)
}

func TestSelect(t *testing.T) {
	p := open(t, `<select id=one onchange="document.title = value"><option value=s>Small<option value=l>Large<option disabled>Huge</select>
		<select id=many multiple><option>A<option>B<option>C</select>
		<div id=drawn role=combobox aria-label=Fruit onclick="list.hidden = false">None</div>
		<div id=list role=listbox hidden onclick="drawn.textContent = event.target.textContent; hidden = true"><div role=option>Fig</div><div role=option>Plum</div></div>`)
	p.equal(p.do(act{Action: "select", Selector: "#one", Text: "large"}).Title, "l")
	p.equal(p.do(act{Action: "select", Selector: "#one", Text: "s"}).Title, "s")
	p.equal(p.do(act{Action: "select", Selector: "#many", Text: "A\nC"}).Value, "A, C")
	p.has(changes(p.do(act{Action: "select", Selector: "#drawn", Text: "Plum"})), `combobox "Fruit" = "Plum"`)
	p.refused(fault.NotFound, act{Action: "select", Selector: "#one", Text: "Tiny"}, `"Small", "Large"`)
	p.refused(fault.InvalidArgument, act{Action: "select", Selector: "#one", Text: "Huge"}, "disabled")
}

func TestPressAndHover(t *testing.T) {
	p := open(t, `<style>#menu a { display: none } #menu:hover a { display: block }</style>
		<form onsubmit="document.title = f.value; return false"><input id=f value=old></form><div id=menu style="margin-top:500px;width:99px">Menu<a href=/x>Item</a></div>`)
	p.do(act{Action: "press", Selector: "#f", Key: "ctrl+a Delete"})
	p.equal(p.do(act{Action: "press", Key: "shift+a b - é space ! Backspace ? Return"}).Title, "Ab-é ?")
	p.refused(fault.InvalidArgument, act{Action: "press", Key: "x nosuchkey"}, "nosuchkey")
	p.equal(p.eval("f.value"), "Ab-é ?")
	p.has(changes(p.do(act{Action: "hover", Selector: "#menu"})), `+ link "Item"`)
}

func TestUpload(t *testing.T) {
	p := open(t, `<input id=one type=file><input id=hid type=file multiple hidden><button id=pick onclick="hid.click()">Pick</button>`)
	for _, name := range []string{"a b.txt", "c.txt"} {
		if err := os.WriteFile(filepath.Join(config.Workspace, name), []byte("in "+name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p.has(changes(p.do(act{Action: "upload", Selector: "#one", Text: "a b.txt"})), `= "a b.txt"`)
	p.equal(p.eval("one.files[0].text()"), "in a b.txt")
	p.has(p.do(act{Action: "click", Selector: "#pick"}).Note, "upload")
	p.do(act{Action: "upload", Selector: "#pick", Text: "a b.txt\nc.txt"})
	p.equal(p.eval("hid.files.length"), 2.0)
	p.refused(fault.NotFound, act{Action: "upload", Selector: "#one", Text: "absent.txt"}, "absent.txt")
	p.refused(fault.InvalidArgument, act{Action: "upload", Selector: "#one", Text: "a b.txt\nc.txt"}, "one file")
}

func TestEvaluate(t *testing.T) {
	p := open(t, `<p>Hi</p><script>var own = 7</script>`)
	for script, want := range map[string]any{
		"own": 7.0, "const n = await Promise.resolve(2); ({n})": map[string]any{"n": 2.0}, "return own + 1": 8.0, "() => [own]": []any{7.0},
		"undefined": nil, "document.querySelector('p')": "<p>Hi</p>", "NaN": "NaN", "const own = 1; own": 1.0, "false": false, "Promise.resolve('é')": "é",
	} {
		p.equal(p.eval(script), want)
	}
	p.has(p.do(act{Action: "evaluate", Script: "'x'.repeat(1e6)"}).Note, "cut")
	p.refused(fault.InvalidArgument, act{Action: "evaluate", Script: "nothing.here"}, "ReferenceError")
}

func TestArgumentsAreCheckedFirst(t *testing.T) {
	p := serve(t, "")
	p.refused(fault.InvalidArgument, act{Action: "click"}, "ref or selector")
	p.refused(fault.InvalidArgument, act{Action: "click", Ref: "e1", Selector: "a"}, "both")
	p.refused(fault.InvalidArgument, act{Action: "click", Ref: "save"}, "not a ref")
	p.refused(fault.InvalidArgument, act{Action: "click", Ref: "e1", Text: "Save"}, "takes no text")
	p.refused(fault.InvalidArgument, act{Action: "navigate", URL: "javascript:alert(1)"}, "not an address")
	p.refused(fault.StaleRef, act{Action: "click", Ref: "e99999999"})
}
