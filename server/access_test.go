package server

import (
	"maps"
	"net/netip"
	"testing"
)

func TestGuards(t *testing.T) {
	// Every server here listens on loopback; only its rules differ.
	withAccess := func(addr netip.Addr, token string, hosts ...string) running {
		return start(t, func(c *Config) { c.Access = must(NewAccess(addr, "box.test:8080", token, hosts)) })
	}
	open, locked := withAccess(loopback, ""), withAccess(loopback, "secret")
	proxied, public := withAccess(loopback, "", "Studio.test:443"), withAccess(netip.IPv4Unspecified(), "")
	publicToken := "Bearer " + public.config.Access.Token()
	upgrade := func(extra headers) headers {
		header := headers{"Connection": "Upgrade", "Upgrade": "websocket"}
		maps.Copy(header, extra)
		return header
	}
	const health = "GET /api/v1/health"
	for _, c := range []struct {
		name   string
		server running
		line   string
		header headers
		status int
		text   string
	}{
		{"localhost", open, health, headers{"Host": "LocalHost:8080"}, 200, "ok"},
		{"IPv6 loopback", open, health, headers{"Host": "[::1]:8080"}, 200, "ok"},
		{"the name it listens as", open, health, headers{"Host": "box.test:8080"}, 200, "ok"},
		{"another name", open, health, headers{"Host": "other.test"}, 403, "--allow-host"},
		{"another name, for the page", open, "GET /", headers{"Host": "localhost.other.test"}, 403, "--allow-host"},
		{"another address", open, health, headers{"Host": "192.0.2.1"}, 403, "--allow-host"},
		{"own origin", open, health, headers{"Origin": "http://" + open.host}, 200, "ok"},
		{"another origin", open, "POST /api/v1/translate", headers{"Origin": "http://other.test"}, 403, "may not call"},
		{"another port's origin", open, health, headers{"Origin": "http://127.0.0.1:1"}, 403, "may not call"},
		{"opaque origin", open, health, headers{"Origin": "null"}, 403, "may not call"},
		{"another origin's websocket", open, "GET /api/v1/preview", upgrade(headers{"Origin": "http://other.test"}), 403, "may not call"},
		{"proxy keeps Host", proxied, health, headers{"Host": "studio.test", "Origin": "https://studio.test"}, 200, "ok"},
		{"proxy rewrites Host", proxied, health, headers{"Origin": "https://studio.test"}, 200, "ok"},
		{"no token", locked, health, nil, 401, "Bearer"},
		{"wrong token", locked, health, headers{"Authorization": "Bearer secre"}, 401, "Bearer"},
		{"token", locked, health, headers{"Authorization": "bearer secret"}, 200, "ok"},
		{"token in a plain query", locked, health + "?token=secret", nil, 401, "Bearer"},
		{"websocket without the token", locked, "GET /api/v1/preview?token=no", upgrade(nil), 401, "Bearer"},
		{"the page needs no token", locked, "GET /", nil, 200, "frost"},
		{"public without the made token", public, health, nil, 401, "Bearer"},
		{"public, by address", public, health, headers{"Host": "192.0.2.1:8080", "Authorization": publicToken}, 200, "ok"},
		{"public, by another name", public, health, headers{"Host": "other.test", "Authorization": publicToken}, 403, "--allow-host"},
	} {
		t.Run(c.name, func(t *testing.T) { c.server.call(t, c.line, c.header, nil).want(t, c.status, c.text) })
	}
}

func TestMadeTokensDiffer(t *testing.T) {
	made := func() string { return must(NewAccess(netip.IPv6Unspecified(), "localhost", "", nil)).Token() }
	if first, second := made(), made(); len(first) < 20 || first == second {
		t.Errorf("got the tokens %q and %q", first, second)
	}
}

func TestNewAccessRefusesWhatCouldNeverMatch(t *testing.T) {
	for _, c := range []struct{ token, host string }{
		{"two words", "studio.test"}, {"clé", "studio.test"}, {"", "https://studio.test"}, {"", "*"}, {"", ""},
	} {
		if _, err := NewAccess(loopback, "localhost", c.token, []string{c.host}); err == nil {
			t.Errorf("token %q with host %q was accepted", c.token, c.host)
		}
	}
}
