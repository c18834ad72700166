package a11y

import (
	"context"
	"image"
	"strings"

	"github.com/godbus/dbus/v5"
)

const nullPath = "/org/a11y/atspi/null"

// The values of AtspiCoordType.
const (
	fromScreen uint32 = iota
	fromWindow
)

// object is one accessible object during one bounded visit. Objects come and go while they are read, so a call that
// fails gives the zero value, which reads as "not showing"; the visit as a whole fails when its time runs out.
type object struct {
	ctx  context.Context
	conn *dbus.Conn
	address
	// origin is where the coordinates that it is asked for count from.
	origin uint32
}

func (o object) at(a address) object { return object{o.ctx, o.conn, a, o.origin} }

func (o object) exists() bool { return o.Path.IsValid() && o.Path != nullPath }

func (o object) invoke(method string, args ...any) *dbus.Call {
	if !o.exists() {
		return &dbus.Call{Err: ErrNoTree}
	}
	return o.conn.Object(o.Name, o.Path).CallWithContext(o.ctx, method, 0, args...)
}

func call[T any](o object, method string, args ...any) (result T) {
	_ = o.invoke(prefix+method, args...).Store(&result)
	return result
}

func property[T any](o object, name string) (result T) {
	owner, name, _ := strings.Cut(name, ".")
	_ = o.invoke("org.freedesktop.DBus.Properties.Get", prefix+owner, name).Store(&result)
	return result
}

func (o object) role() role     { return role(call[uint32](o, "Accessible.GetRole")) }
func (o object) name() string   { return property[string](o, "Accessible.Name") }
func (o object) parent() object { return o.at(property[address](o, "Accessible.Parent")) }

func (o object) states() (s states) {
	for i, word := range call[[]uint32](o, "Accessible.GetState") {
		s |= states(word) << (32 * i)
	}
	return s
}

func (o object) children() (children []object) {
	for _, a := range call[[]address](o, "Accessible.GetChildren") {
		children = append(children, o.at(a))
	}
	return children
}

// extents is empty for an object that is not laid out, which toolkits signal with huge negative numbers.
func (o object) extents() image.Rectangle {
	e := call[struct{ X, Y, Width, Height int32 }](o, "Component.GetExtents", o.origin)
	if e.Width <= 0 || e.Height <= 0 || min(e.X, e.Y) < -1<<30 {
		return image.Rectangle{}
	}
	return image.Rect(0, 0, int(e.Width), int(e.Height)).Add(image.Pt(int(e.X), int(e.Y)))
}

func (o object) characters() int32 { return property[int32](o, "Text.CharacterCount") }

func (o object) text(from, to int32) string { return call[string](o, "Text.GetText", from, to) }

// label returns the name of the object that is declared to label this one.
func (o object) label() string {
	const labelledBy = 2
	for _, relation := range call[[]struct {
		Kind    uint32
		Targets []address
	}](o, "Accessible.GetRelationSet") {
		if relation.Kind == labelledBy && len(relation.Targets) > 0 {
			return o.at(relation.Targets[0]).name()
		}
	}
	return ""
}

// hint returns what a person learns from an unnamed control itself: its placeholder or its tooltip.
func (o object) hint() string {
	if placeholder := call[map[string]string](o, "Accessible.GetAttributes")["placeholder-text"]; placeholder != "" {
		return placeholder
	}
	return property[string](o, "Accessible.Description")
}
