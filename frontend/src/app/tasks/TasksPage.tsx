import type { FormManifest } from "../../core";
import { WithManifest } from "../forms/WithManifest";
import { View } from "../view/View";
import { Proposals } from "./Proposals";
import { TaskForm } from "./TaskForm";
import { TaskList } from "./TaskList";

export default function TasksPage() {
  return <WithManifest formId="task-create">{(manifest) => <Tasks manifest={manifest} />}</WithManifest>;
}

function Tasks({ manifest }: { manifest: FormManifest }) {
  const widgets = [
    { id: "form", title: manifest.title, columns: 7, content: <TaskForm manifest={manifest} /> },
    { id: "list", title: "Your tasks", columns: 5, content: <TaskList manifest={manifest} /> },
    { id: "proposals", title: "Proposals", columns: 5, content: <Proposals manifest={manifest} /> },
  ];
  return <View id="tasks" title="Tasks" lead="Write down what has to be done, alone or with help." widgets={widgets} />;
}
