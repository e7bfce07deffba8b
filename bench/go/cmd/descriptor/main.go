// Descriptor compiles a .proto file that has no imports, for the Java peer: descriptor IN OUT.
package main

import (
	"context"
	"log"
	"os"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: descriptor IN.proto OUT")
	}
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{}}
	files, err := compiler.Compile(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	descriptor, err := proto.Marshal(protodesc.ToFileDescriptorProto(files[0]))
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], descriptor, 0o644); err != nil {
		log.Fatal(err)
	}
}
