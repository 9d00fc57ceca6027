package api_test

var _ = allow(
	rule{route: "GET /v1/stream", who: forEveryRole},
	rule{route: "GET /v1/stream", who: forWatchers, path: "/v1/stream?agent=b"},
	rule{route: "GET /v1/site", who: forEveryRole},
	rule{route: "GET /v1/alerts", who: forWatchers},
	rule{route: "GET /v1/nodes", who: forWatchers &^ byScoped},
	rule{route: "GET /v1/queues/{name}/closure", who: forWatchers},
	rule{route: "PUT /v1/queues/{name}/closure", who: forSupervisors, body: `{"transfer": "9000 XML default"}`},
	rule{route: "PUT /v1/queues/{name}/closure", who: forSupervisors &^ byScoped, body: `{"queue": "billing"}`},
	rule{route: "PUT /v1/queues/{name}/closure", who: forAdmins, body: `{"transfer": "9001 XML default"}`},
	rule{route: "PUT /v1/queues/{name}/closure", who: forAdmins, body: `{"sound": "/any/path.wav"}`},
	rule{route: "DELETE /v1/queues/{name}/closure", who: forSupervisors},
	rule{route: "PATCH /v1/agents", who: forSupervisors, body: `{"ids": ["a", "b"], "state": "paused", "set_skills": {"sales": 2}}`},
	rule{route: "PATCH /v1/agents", who: forSupervisors &^ byScoped, body: `{"ids": ["a"], "set_skills": {"billing": 1}}`},
	rule{route: "POST /v1/contacts/{key}/move", who: forSupervisors, body: `{"queue": "sales"}`, path: "/v1/contacts/w/move"},
	rule{route: "POST /v1/contacts/{key}/move", who: forSupervisors &^ byScoped, body: `{"queue": "billing"}`},
	rule{route: "POST /v1/calls", who: forStaff, body: `{"agent": "a", "number": "+5550199"}`},
	rule{route: "POST /v1/calls", who: forSupervisors, body: `{"agent": "b", "number": "+5550199"}`},
	rule{route: "POST /v1/calls", who: forSupervisors &^ byScoped, body: `{"agent": "a", "number": "+5550199", "queue": "billing"}`},
)
