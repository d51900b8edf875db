// A worker that upper-cases ASCII letters, and rejects an empty input.
const upper = (byte) => (byte >= 97 && byte <= 122 ? byte - 32 : byte);
const answer = (input, options) => (input.length ? ["output", input.map(upper)] : ["rejected", "empty"]);

let [chunks, missing] = [[], 0];
process.stdin.on("data", (chunk) => {
  chunks.push(chunk);
  if ((missing -= chunk.length) > 0) return;
  let unread = Buffer.concat(chunks);
  for (let start; (start = unread.indexOf("\n") + 1); ) {
    const [verb, mark, id, length, ...rest] = unread.toString("utf8", 0, start).split(" ");
    const [input, options] = [unread.subarray(start, start + Number(length)), JSON.parse(rest.join(" "))];
    if ((missing = length - input.length) > 0) break;
    const [kind, body] = verb === "hello" ? ["ready/1", `Node ${process.version}`] : answer(input, options);
    const head = `reply ${mark} ${id} ${kind} ${Buffer.byteLength(body)}\n`;
    process.stdout.write(Buffer.concat([head, body, "end\n"].map((part) => Buffer.from(part))));
    unread = unread.subarray(start + input.length);
  }
  chunks = [unread];
});
