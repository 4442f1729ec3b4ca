import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { HeadraceError, messageOf } from '@app/engine';
import type { TaskHandler } from '@app/runtime';

interface Plugin {
  tasks?: Record<string, TaskHandler>;
}

const badPlugin = (path: string, problem: string) => new HeadraceError('BAD_SETTING', `The plugin ${path} ${problem}`);

/** Imports the files of `HEADRACE_PLUGINS`. Each one's default export is `{ tasks }`. */
export async function loadTasks(paths: readonly string[]): Promise<Record<string, TaskHandler>> {
  const tasks: Record<string, TaskHandler> = {};
  for (const path of paths) {
    const plugin = await import(pathToFileURL(resolve(path)).href).then(
      (module: { default?: Plugin }) => module.default,
      (error: unknown) => Promise.reject(badPlugin(path, `cannot be loaded: ${messageOf(error)}`)),
    );
    if (!plugin?.tasks)
      throw badPlugin(path, 'must have a default export such as { tasks: { sendReceipt(params) {} } }');
    for (const [code, handler] of Object.entries(plugin.tasks)) {
      if (Object.hasOwn(tasks, code)) throw badPlugin(path, `registers the task "${code}" a second time`);
      if (typeof handler !== 'function' && typeof handler?.handle !== 'function')
        throw badPlugin(path, `must give the task "${code}" as a function, or as { handle, timeoutMs }`);
      tasks[code] = handler;
    }
  }
  return tasks;
}
