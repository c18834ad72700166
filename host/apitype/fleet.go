package apitype

// Fleet is the scope of a connection to several computers.
type Fleet struct {
	Repository string   `json:"repository,omitempty" doc:"A git repository, all of whose copies are in scope. When asking, any folder in it"`
	Computers  []string `json:"computers,omitempty" doc:"The ids of the computers in scope. When asking, names will do"`
	Max        int      `json:"max,omitempty" doc:"The most computers in scope that it may have running, and the most that it may make"`
	Made       []string `json:"made,omitempty" readOnly:"true" doc:"The ids of the forks and copies that it made, which are in scope too"`
}

// Focus is what the owner is looking at in the console, which fleet connections can ask for.
type Focus struct {
	Active   string   `json:"active" doc:"The id of the computer in focus"`
	Selected []string `json:"selected" maxItems:"1000" doc:"The ids of the selected computers"`
}
