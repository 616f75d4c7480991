/* Runs a Python script through libpython, from host(). usage: embed SCRIPT [ARGUMENT...] */
int Py_BytesMain(int argc, char **argv);

static volatile int status;

__attribute__((noinline)) void host(int argc, char **argv)
{
	status = Py_BytesMain(argc, argv);
}

int main(int argc, char **argv)
{
	host(argc, argv);
	return status;
}
