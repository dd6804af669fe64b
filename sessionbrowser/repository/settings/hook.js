
// Resolves to what the hook printed, or to nothing if it failed in any way. `state` is for the board.
async function hook(event, session_id, transcript_path, state) {
  const time = Date.now() / 1000
  try {
    const { execFile } = await import("node:child_process")
    return await new Promise((resolve) => {
      const options = { timeout: SECONDS * 1000, windowsHide: true }
      const child = execFile(COMMAND[0], COMMAND.slice(1), options, (error, out) => resolve(error ? "" : out.trim()))
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ hook_event_name: event, session_id, transcript_path, state, time }))
    })
  } catch {
    return ""
  }
}
