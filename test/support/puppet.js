// An agent that says whatever the test at the other end of the socket tells it to.
import { connect } from "node:net";

const socket = connect({ port: Number(process.argv[2]), host: "127.0.0.1", allowHalfOpen: true, noDelay: true });
socket.on("error", () => process.exit());
process.stdout.on("error", () => process.exit());
process.stdin.pipe(socket).pipe(process.stdout);
