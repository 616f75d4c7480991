// Overloads, templates and classes, for trace-probe to tell apart.
#define KEPT __attribute__((noinline))

namespace ns {
int calls;

struct Base {
	int inherited = 5;
};

struct K : Base {
	KEPT int f(int number) { return calls += number + inherited; }
	KEPT int f(const char *text, const Base &base) { return calls += *text + base.inherited; }
};

template <typename T> KEPT T twice(T value) { return value + value + calls; }

static KEPT int hidden(int number) { return calls += number; }
}

KEPT int f(long wide) { return ns::calls += wide; }

int main(int argc, char **)
{
	ns::K k;

	k.f(argc);
	k.f("text", k);
	f(argc + 2);
	return !(ns::twice(argc) + ns::twice<long>(argc + 1) + ns::hidden(argc));
}
