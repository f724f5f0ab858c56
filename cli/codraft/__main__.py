from codraft.main import app

app()
