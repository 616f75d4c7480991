// Spins in Main > Mid > Leaf.
using System.Runtime.CompilerServices;

class App
{
	static volatile int sink;

	[MethodImpl(MethodImplOptions.NoInlining)]
	static void Leaf()
	{
		for (int i = 0; i < 30000000; i++)
			sink += i;
	}

	[MethodImpl(MethodImplOptions.NoInlining)]
	static void Mid()
	{
		Leaf();
		sink++;
	}

	static void Main()
	{
		Mid();
		sink++;
	}
}
