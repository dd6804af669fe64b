
// Resolves to what the hook printed, or to nothing if it failed in any way.
async function hook(event, session_id, transcript_path) {
  try {
    const { execFile } = await import("node:child_process")
    return await new Promise((resolve) => {
      const options = { timeout: SECONDS * 1000, windowsHide: true }
      const child = execFile(COMMAND[0], COMMAND.slice(1), options, (error, out) => resolve(error ? "" : out.trim()))
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ hook_event_name: event, session_id, transcript_path }))
    })
  } catch {
    return ""
  }
}
