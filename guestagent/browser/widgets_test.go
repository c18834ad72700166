package browser_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// positional draws a list as a framework does without keys: the first elements stay, and take whatever is first now.
const positional = `<div id=list></div><script>
let people = ["Ada", "Bo", "Cy"]
function draw() {
	people.forEach((name, i) => {
		if (!list.children[i]) list.insertAdjacentHTML("beforeend", "<div><span> </span> <button>Remove</button></div>")
		list.children[i].firstChild.firstChild.data = name
		list.children[i].lastChild.onclick = () => { people.splice(i, 1); draw() }
	})
	while (list.children[people.length]) list.lastChild.remove()
}
draw()</script>`

func TestARefDoesNotFollowItsElementToAnotherRecord(t *testing.T) {
	p := open(t, positional)
	buttons := func() (refs []string) {
		for _, found := range regexp.MustCompile(`button "Remove".*ref=(e\d+)`).FindAllStringSubmatch(p.outline(), -1) {
			refs = append(refs, found[1])
		}
		return refs
	}
	refs := buttons()
	p.eval(`people[1] = "Bob"; draw()`)
	p.equal(buttons(), refs) // An edit is the same record.

	p.has(changes(p.do(act{Action: "click", Ref: refs[0]})), `+ button "Remove"`)
	p.refused(fault.StaleRef, act{Action: "click", Ref: refs[1]})
	p.equal(p.eval("people.join()"), "Bob,Cy")

	// The list may also change with nothing reading it.
	refs = buttons()
	p.eval(`const later = setInterval(() => { clearInterval(later); people.shift(); draw(); console.error("shifted") }, 900)`)
	p.eventually("the list to shift", func() bool { return strings.Contains(journal.String(), "shifted") })
	p.refused(fault.StaleRef, act{Action: "click", Ref: refs[0]})
	p.do(act{Action: "click", Ref: buttons()[0]})
	p.equal(p.eval("people.length"), 0.0)
}

func TestWhatIsUnderALayerHasNoPoint(t *testing.T) {
	p := open(t, `<header style="position:fixed;inset:0 0 auto;height:70px;background:gray"><a href=#>Home</a></header>
		<button>Under</button><p>Unseen</p><p style="margin:99px 0 3000px">Words</p><button style="position:absolute;top:200px">Free</button>
		<aside style="position:fixed;top:300px;right:0;translate:100%"><button>Parked</button></aside>
		<iframe style="position:absolute;top:400px" srcdoc="<button>Framed</button>"></iframe><dialog id=d><button>Close</button></dialog>`)
	placed := func() (names string) {
		for _, found := range regexp.MustCompile(`"(\w+)".*\(\d+,\d+\)`).FindAllStringSubmatch(p.outline(), -1) {
			names += found[1] + " "
		}
		return names
	}
	p.equal(placed(), "Home Words Free Framed ")
	p.eval("d.showModal()")
	p.has(placed(), "Words Close ")
	p.equal(regexp.MustCompile("Home|Framed").MatchString(placed()), false)
}

func TestADropDownWhoseInputIsUnderItsText(t *testing.T) {
	p := open(t, `<div style="position:relative;width:200px" onmousedown="options.hidden = false">
		<div id=face style="position:absolute;background:white">Select a fruit</div><input role=combobox aria-label=Fruit style="width:2px"></div>
		<div id=options role=listbox hidden onclick="face.textContent = event.target.textContent"><p role=option>Fig<p role=option>Pear</div>`)
	p.do(act{Action: "select", Ref: p.ref(`combobox "Fruit"`), Text: "Pear"})
	p.equal(p.eval("face.textContent"), "Pear")
}

func TestARichEditorReadsBackItsOwnLines(t *testing.T) {
	p := open(t, `<div id=editor contenteditable><p>Hello <b>world</b></p><ul><li>one</ul></div>`)
	const text = "First\n\nThird\nFourth"
	p.equal(p.do(act{Action: "fill", Selector: "#editor", Text: text}).Value, text)
}

func TestARefusedFormSaysWhy(t *testing.T) {
	p := open(t, `<form><input required aria-label=Name><button>Send</button></form>`)
	p.has(changes(p.do(act{Action: "click", Selector: "button"})), "invalid", `+ alert "Please fill`)
}

func TestButtonsThatAreOnlyIconsCanBeToldApart(t *testing.T) {
	p := open(t, `<button><i class="fa-solid fa-trash"></i></button><button data-testid=edit-row></button><button id=named>Save</button>`)
	p.has(p.outline(), `button = "fa-trash"`, `button = "edit-row"`, `button "Save" [`)
}

func TestAServerThatAsksForALoginIsNoWrongAddress(t *testing.T) {
	p := open(t, "")
	p.mux.HandleFunc("/private", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	})
	p.refused(fault.NavigationFailed, act{Action: "navigate", URL: p.url + "/private"}, "asks for a login")
}
