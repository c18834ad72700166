// Screenshot saves the default computer's screen as screenshot.png, or as .jpeg if it is too detailed for PNG.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path"

	"github.com/computer-mcp/computer-mcp/host/client"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	c, err := client.New(client.Options{})
	if err != nil {
		return err
	}
	result, err := c.Computer("").Call(ctx, "desktop_screenshot", nil)
	if err != nil {
		return err
	}
	if err := result.Err(); err != nil {
		return err
	}
	image := result.Content[1]
	name := "screenshot." + path.Base(image.MimeType)
	fmt.Println(name, result.Content[0].Text)
	return os.WriteFile(name, image.Data, 0o600)
}
