package apitype

import "time"

// Secret is what may be known of a stored secret. No route returns its value.
type Secret struct {
	Name  string    `json:"name"`
	Sites []string  `json:"sites,omitempty"`
	Apps  []string  `json:"apps,omitempty"`
	SetAt time.Time `json:"setAt,omitzero"`
}

// NewSecret is a value with the sites and applications that it may be typed into.
type NewSecret struct {
	Value string   `json:"value" writeOnly:"true"`
	Sites []string `json:"sites,omitempty" doc:"Such as example.com, *.example.com, localhost:3000 or http://router.lan"`
	Apps  []string `json:"apps,omitempty" doc:"Classes of windows, as computer_info gives them in app"`
}
