import { View } from "../view/View";
import { Proposals } from "./Proposals";
import { TaskForm } from "./TaskForm";
import { TaskList } from "./TaskList";
import { TASK } from "./task";

const WIDGETS = [
  { id: "form", title: TASK.title, columns: 7, content: <TaskForm /> },
  { id: "list", title: "Your tasks", columns: 5, content: <TaskList /> },
  { id: "proposals", title: "Proposals", columns: 5, content: <Proposals /> },
];

export default function TasksPage() {
  return <View id="tasks" title="Tasks" lead="Write down what has to be done, alone or with help." widgets={WIDGETS} />;
}
