package mcp

import (
	"context"
	"os"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// serveSDK is a server that speaks 2026-07-28, which the filesystem server does not.
func serveSDK() {
	server := sdk.NewServer(&sdk.Implementation{Name: "echo", Version: "1"}, nil)
	echo := func(_ context.Context, _ *sdk.CallToolRequest, in map[string]any) (*sdk.CallToolResult, any, error) {
		return nil, in, nil
	}
	sdk.AddTool(server, &sdk.Tool{Name: "run"}, echo)
	_ = server.Run(context.Background(), &sdk.StdioTransport{})
}

func TestOfficialClientAnswersByResult(t *testing.T) {
	proxyIn, clientOut, _ := os.Pipe()
	clientIn, proxyOut, _ := os.Pipe()
	g := openGate(t)
	ended := background(func() {
		o := Options{Command: []string{os.Args[0], "sdk"}, In: proxyIn, Out: proxyOut, Log: os.Stderr}
		_ = Run(t.Context(), g, o)
		_ = proxyOut.Close()
	})
	action := ""
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ClientOptions{
		ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return &sdk.ElicitResult{Action: action, Content: map[string]any{approveField: true}}, nil
		},
	})
	session, err := client.Connect(t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	if err != nil || session.InitializeResult().ProtocolVersion != "2026-07-28" {
		t.Fatalf("no session of 2026-07-28: %v", err)
	}
	for _, action = range []string{"accept", "decline"} {
		call := &sdk.CallToolParams{Name: "run", Arguments: map[string]any{"command": "sudo ls"}}
		result, err := session.CallTool(t.Context(), call)
		if err != nil || result.IsError != (action == "decline") {
			t.Errorf("%s: %v %+v", action, err, result)
		}
	}
	_ = session.Close()
	<-ended
}
